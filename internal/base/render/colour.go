package render

// Style is a look for text on a terminal, as the parameters of ANSI's Select Graphic Rendition.
type Style string

// The styles.
const (
	Normal  Style = ""
	Bold    Style = "1"
	Faint   Style = "2"
	Alert   Style = "1;31"
	Green   Style = "32"
	Yellow  Style = "33"
	Blue    Style = "34"
	Magenta Style = "35"
	Cyan    Style = "36"
)

// Palette says whether output is coloured.
type Palette bool

// Paint styles text that is safe to show already.
func (coloured Palette) Paint(style Style, text string) string {
	if !coloured || style == Normal {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}
