// Package tap fetches rows of a table from a service that speaks the IVOA's Table Access Protocol, 1.0 or 1.1.
package tap

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"unicode"

	"github.com/skybeam-project/skybeam/internal/storage"
)

const (
	prefix        = "tap+"
	vizierPrefix  = "vizier:"
	vizierService = "https://tapvizier.cds.unistra.fr/TAPVizieR/tap"
)

func cutPrefix(path, prefix string) (rest string, found bool) {
	if len(path) < len(prefix) || !strings.EqualFold(path[:len(prefix)], prefix) {
		return path, false
	}
	return path[len(prefix):], true
}

// Address returns a table's address as tap+URL#TABLE, if path is that or is short for it.
func Address(path string) (address string, isTable bool) {
	if name, found := cutPrefix(path, vizierPrefix); found {
		return prefix + vizierService + "#" + name, true
	}
	rest, found := cutPrefix(path, prefix)
	return path, found && storage.IsWeb(rest)
}

// Check finds what is wrong with an Address.
func Check(address string) error {
	_, _, err := parse(address)
	return err
}

// parse returns the service's URL, and the table's name as it is in TAP_SCHEMA.
func parse(address string) (service *url.URL, name string, err error) {
	rest, _ := cutPrefix(address, prefix)
	rest, name, _ = strings.Cut(rest, "#")
	service, err = url.Parse(rest)
	switch name = strings.TrimSpace(name); {
	case err != nil || service.Host == "":
		err = errors.New("it is not a service's address; write tap+https://HOST/PATH#TABLE")
	case name == "":
		err = errors.New("it names no table; write tap+https://HOST/PATH#TABLE, or vizier:TABLE")
	case len(name) > longestName || strings.ContainsFunc(name, unicode.IsControl):
		err = fmt.Errorf("a table's name has at most %d characters, on one line", longestName)
	default:
		service.Path = strings.TrimSuffix(strings.TrimRight(service.Path, "/"), "/sync")
		return service, name, nil
	}
	return nil, "", fmt.Errorf("%.300q: %w", storage.Redact(address), err)
}

const longestName = 256
