import json

import pytest

from worldview_metrics.exports import recompute


def test_an_export_of_a_kind_with_no_reader_is_not_called_broken(tmp_path):
    (path := tmp_path / "new.jsonl").write_text(json.dumps({"about": {"format": 1, "kind": "brevity"}}))
    with pytest.raises(ValueError, match="of the kind 'brevity', which this version cannot score"):
        recompute(path)
