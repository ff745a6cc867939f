"""Every score of an evaluation, worked out again from its export: JSON Lines or CSV."""

from worldview_metrics.exports.audits import Audit
from worldview_metrics.exports.calibrations import Calibration
from worldview_metrics.exports.reading import Export, read, recompute
from worldview_metrics.exports.surveys import Survey
from worldview_metrics.exports.treatments import Treatment

__all__ = ["Audit", "Calibration", "Export", "Survey", "Treatment", "read", "recompute"]
