"""The table of measures. It only says where each entry is, so that `--help` loads no kernel."""

SESSION_METRICS = {
    "sabdm": "local.Sabdm",
    "nw": "whole.NeedlemanWunsch",
    "sam": "whole.Sam",
    "lcs": "whole.Lcs",
    "levenshtein": "whole.Levenshtein",
    "om": "edits.OptimalMatching",
    "om-spells": "edits.SpellMatching",
    "hamming": "hamming.Hamming",
    "dynamic-hamming": "hamming.DynamicHamming",
}
METRICS = SESSION_METRICS | {"precomputed": "precomputed.Precomputed"}
DEFAULT_METRIC = "sabdm"
