from .engine import Settings as Settings
from .engine import conform as conform
from .results import Report as Report
from .testing import parametrize_with_checks as parametrize_with_checks
