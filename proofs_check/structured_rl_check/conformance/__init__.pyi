from .engine import conform as conform
from .report import Report as Report
from .settings import Settings as Settings
from .testing import parametrize_with_checks as parametrize_with_checks
