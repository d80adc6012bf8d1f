package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"
)

const configFlag = "config"

func addConfigFlag(f *pflag.FlagSet) {
	f.String(configFlag, "", "take flags from this YAML `file`; those on the command line win")
}

// applyConfig sets, from the --config file, the flags that the command line did not.
func applyConfig(flags *pflag.FlagSet) error {
	path := flags.Lookup(configFlag).Value.String()
	if path == "" {
		return nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	// Nodes keep each value as it was typed, for the flag's own parser.
	var config map[string]yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	if err := decoder.Decode(&config); err != nil && !errors.Is(err, io.EOF) {
		return fmt.Errorf("%s is not a YAML mapping of flags to values: %s", path, oneLine(err))
	}
	for {
		var more any
		if err := decoder.Decode(&more); errors.Is(err, io.EOF) {
			break
		} else if err != nil || more != nil {
			return fmt.Errorf("%s has more than one YAML document; give each job its own file", path)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(config)) {
		node := config[name]
		if err := setFromConfig(flags, name, &node); err != nil {
			return fmt.Errorf("%s, line %d: %w", path, node.Line, err)
		}
	}
	return nil
}

func setFromConfig(flags *pflag.FlagSet, name string, node *yaml.Node) error {
	flag := flags.Lookup(name)
	if len(name) == 1 {
		flag = flags.ShorthandLookup(name)
	}
	if flag == nil {
		return fmt.Errorf("unknown key %q, which is not the name of a flag%s", name, nearestFlag(flags, name, ""))
	}
	if commandLineOnly(flag.Name) {
		return fmt.Errorf("%s works only on the command line; remove it", name)
	}
	if flag.Changed {
		return nil
	}
	if list, ok := flag.Value.(pflag.SliceValue); ok && node.Kind == yaml.SequenceNode {
		var values []string
		if err := node.Decode(&values); err != nil {
			return fmt.Errorf("%s must be a list of names", name)
		}
		flag.Changed = true
		return list.Replace(values)
	}
	var value string
	if node.Decode(&value) != nil || value == "" {
		return fmt.Errorf("%s must have one value", name)
	}
	if on := false; strings.HasPrefix(flag.Value.Type(), "bool") && node.Decode(&on) == nil {
		value = fmt.Sprint(on) // YAML also says yes and no
	}
	if rest, ok := strings.CutPrefix(value, "~/"); ok { // no shell has seen it
		home, err := os.UserHomeDir()
		if err != nil {
			return fmt.Errorf("%s starts with ~, but %w", name, err)
		}
		value = home + "/" + rest
	}
	return flags.Set(flag.Name, value)
}

func commandLineOnly(name string) bool { return name == configFlag || name == "help" }

func oneLine(err error) string { return strings.Join(strings.Fields(err.Error()), " ") }
