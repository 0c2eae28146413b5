"""What a row's values mean: columns, times and visitors."""
