package bridge

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/skybeam-project/skybeam/internal/front/flags"
	"github.com/skybeam-project/skybeam/schema/option"
)

// wording spells an option as a keyword: ra1=, or ra1="dec".
var wording option.Wording = func(m option.Mention) string {
	name := keywordOf(m.Numbered())
	if _, err := strconv.ParseFloat(m.Value, 64); m.Value == "" || err == nil {
		return name + "=" + m.Value
	}
	return name + "=" + strconv.Quote(m.Value)
}

func keywordOf(flag string) string { return strings.ReplaceAll(flag, "-", "_") }

func flagOf(keyword string) string { return strings.ReplaceAll(keyword, "_", "-") }

// keywords has a text, a truth value or a list of texts for each of its names.
type keywords map[string]any

// set gives the flags their values.
func (k keywords) set(f *pflag.FlagSet) error {
	for _, name := range slices.Sorted(maps.Keys(k)) {
		flag := f.Lookup(flagOf(name))
		if flag == nil {
			return errUnknown(f, name)
		}
		if err := setFlag(flag, k[name]); err != nil {
			return option.Usage(fmt.Errorf("cannot use %s: %w", wording(option.Name(flag.Name).As(k[name])), err))
		}
	}
	return nil
}

func errUnknown(f *pflag.FlagSet, name string) error {
	near := flags.Nearest(f, flagOf(name))
	if f.Lookup(name+"1") != nil {
		near = name + "1"
	}
	advice := fmt.Sprintf("skybeam.keywords(%q) lists those that it takes", f.Name())
	if near != "" {
		advice = "did you mean " + keywordOf(near) + "?"
	}
	return keywordError{fmt.Errorf("%s() has no keyword %s; %s", f.Name(), name, advice)}
}

func setFlag(flag *pflag.Flag, value any) error {
	text := fmt.Sprint(value)
	switch v := value.(type) {
	case bool:
		if flag.NoOptDefVal == "" {
			return errors.New("it takes a value, and not True or False")
		} else if v {
			text = flag.NoOptDefVal
		} else if flag.NoOptDefVal != "true" {
			return nil
		}
	case []any:
		texts := make([]string, len(v))
		for i := range v {
			texts[i] = fmt.Sprint(v[i])
		}
		if list, isList := flag.Value.(pflag.SliceValue); isList { // a name may then have a comma
			flag.Changed = true
			return list.Replace(texts)
		}
		text = strings.Join(texts, ",")
	}
	flag.Changed = true
	return flag.Value.Set(text)
}

var flagInHelp = regexp.MustCompile(`--[a-z][a-z0-9-]*=?`)

// describeKeywords answers with the help of a command's flags, by their keywords.
func describeKeywords(name string) (*answer, error) {
	cmd, err := newCommand(name)
	if err != nil {
		return nil, err
	}
	var all [][2]string
	cmd.flags.VisitAll(func(flag *pflag.Flag) {
		_, help := pflag.UnquoteUsage(flag)
		help = flagInHelp.ReplaceAllStringFunc(help, func(s string) string { return keywordOf(strings.Trim(s, "-=")) + "=" })
		help = strings.NewReplacer("=false", "=False", "(default CSV to standard output)", "(by default the rows are returned)").Replace(help)
		if !slices.Contains([]string{"", "0", "false", "[]"}, flag.DefValue) {
			help += " (default " + flag.DefValue + ")"
		}
		if !flag.Hidden {
			all = append(all, [2]string{keywordOf(flag.Name), help})
		}
	})
	return &answer{Summary: all}, nil
}
