"""From URLs to page names: routes, groups and masks."""
