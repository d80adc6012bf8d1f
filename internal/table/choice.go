package table

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/skybeam-project/skybeam/schema"
)

// Chosen reports whether the user chose the table of this number or name, or chose none.
func (s *Source) Chosen(number int, name string) bool {
	return s.Choice == "" || s.Choice == strconv.Itoa(number) || strings.EqualFold(s.Choice, name)
}

// Note passes a table to Visit.
func (s *Source) Note(number int, name string, fields []schema.Field) {
	if s.Visit != nil {
		s.Visit(strings.TrimSpace(fmt.Sprint("#", number, " ", name)), fields)
	}
}

// NoSuchTable is the error for a choice that is not among a file's tables, each given as "#1 NAME".
func (s *Source) NoSuchTable(tables []string) error {
	const most = 20
	if len(tables) > most {
		tables = append(tables[:most], "...")
	}
	return fmt.Errorf("it has no table #%s; its tables are %s", s.Choice, strings.Join(tables, ", "))
}
