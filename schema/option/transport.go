package option

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// sent is an error on its way to another process: a format, whose arguments are all options.
type sent struct {
	Format   string
	Mentions []Mention
}

// Encode returns err in a form from which Decode, in another process, gets its message with the options still to be worded.
func Encode(err error) []byte {
	var s sent
	mark := rand.Text() // stands for a verb's %, and is in no user's text
	text := Wording(func(m Mention) string {
		s.Mentions = append(s.Mentions, m)
		return fmt.Sprintf("%s[%d]s", mark, len(s.Mentions))
	}).Text(err)
	s.Format = strings.NewReplacer("%", "%%", mark, "%").Replace(text)
	encoded, _ := json.Marshal(s) // it has only strings and numbers
	return encoded
}

// Decode returns the error that was given to Encode.
func Decode(encoded []byte) error {
	var s sent
	if err := json.Unmarshal(encoded, &s); err != nil {
		return errors.New(string(encoded))
	}
	var args []any
	for _, m := range s.Mentions {
		args = append(args, m)
	}
	return Errorf(s.Format, args...)
}
