"""The table of measures. It only says where each entry is, so that `--help` loads no kernel."""

METRICS = {
    "sabdm": "local.Sabdm",
    "nw": "whole.NeedlemanWunsch",
    "sam": "whole.Sam",
    "lcs": "whole.Lcs",
    "levenshtein": "whole.Levenshtein",
}
DEFAULT_METRIC = "sabdm"
