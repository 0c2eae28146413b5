"""Which column or field is the query, the title, the text and so on."""
