package fits

import (
	"fmt"
	"strings"
)

// cards is a header that is being written.
type cards []byte

func (c *cards) line(text string) { *c = fmt.Appendf(*c, "%-80s", text) }

// value writes a number or a truth value.
func (c *cards) value(key string, value any) { c.line(fmt.Sprintf("%-8s= %20v", key, value)) }

// text writes a string, unless it is empty. A long one goes on in CONTINUE cards.
func (c *cards) text(key, value string) {
	const room = cardSize - len(`KEYWORD = '&'`)
	start, part := fmt.Sprintf("%-8s= ", key), ""
	for _, character := range printable(value) {
		if len(part)+2 > room {
			c.line(start + "'" + part + "&'")
			start, part = "CONTINUE  ", ""
		}
		part += strings.ReplaceAll(string(character), "'", "''")
	}
	if part != "" {
		c.line(fmt.Sprintf("%s'%-8s'", start, part))
	}
}

// printable replaces what a header cannot hold.
func printable(text string) string {
	return strings.Map(func(c rune) rune {
		if c < ' ' {
			return ' '
		} else if c > '~' {
			return '?'
		}
		return c
	}, text)
}

func (c *cards) end() {
	for c.line("END"); len(*c)%blockSize != 0; {
		c.line("")
	}
}
