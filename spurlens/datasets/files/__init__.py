"""Opens the files that users give: text, XML and tables."""
