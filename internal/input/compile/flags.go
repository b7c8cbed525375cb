package compile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/base/pattern"
)

type lazyPattern = func() *regexp.Regexp

var (
	plainWord = pattern.Lazy(`^\w[\w.+,]*$`)
	macro     = pattern.Lazy(`^[A-Za-z_]\w*(=\PC*)?$`)
)

// IsMacro reports whether text is NAME or NAME=VALUE, on one line.
func IsMacro(text string) bool { return macro().MatchString(text) }

func dialectNamed(name string) (*dialect, error) {
	i := slices.IndexFunc(dialects, func(d *dialect) bool { return d.name == name })
	if i < 0 {
		return nil, fmt.Errorf("its compiler must be glslc, glslang, dxc or slangc, not %q; PATH says which copy runs", name)
	}
	return dialects[i], nil
}

// CheckFlags refuses an unknown compiler, and flags that it may not be given.
func CheckFlags(compiler string, flags []string) error {
	d, err := dialectNamed(compiler)
	if err == nil {
		_, err = d.admit(flags)
	}
	return err
}

// admit returns flags in a form in which each is harmless wherever the compiler takes an option to
// end: folders and macros are joined to their flags, and every other value is a plain word.
func (d *dialect) admit(flags []string) (safe []string, err error) {
	takesWords := false
	for i := 0; i < len(flags); i++ {
		flag := flags[i]
		if (flag == "-I" || flag == "-D") && i+1 < len(flags) && !strings.HasPrefix(flags[i+1], "-") {
			i++
			flag += flags[i]
		}
		switch {
		case takesWords && plainWord().MatchString(flag):
		case d.options().MatchString(flag):
			if takesWords = i+1 < len(flags) && plainWord().MatchString(flags[i+1]); !takesWords {
				return nil, fmt.Errorf("flag %s needs a name or number as the next item", flag)
			}
		case d.switches().MatchString(flag), strings.HasPrefix(flag, "-I") && flag != "-I", strings.HasPrefix(flag, "-D") && IsMacro(flag[2:]):
			takesWords = false
		default:
			return nil, d.refusal(flag)
		}
		safe = append(safe, flag)
	}
	return safe, nil
}

func (d *dialect) refusal(flag string) error {
	if strings.Contains(flag, " ") {
		return fmt.Errorf("flag %q has a space; give each word as an item of its own", flag)
	}
	return fmt.Errorf("flag %q is not one that spvdb passes to %s; a policy may give only those that shape the module", flag, d.name)
}
