"""Models, results and certificates, in and out."""
