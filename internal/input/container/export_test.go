package container

// FormatNames lists the readers in the order in which they are tried.
func FormatNames() (names []string) {
	for _, f := range allFormats {
		names = append(names, f.Name())
	}
	return names
}
