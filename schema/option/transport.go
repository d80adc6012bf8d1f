package option

import (
	"bytes"
	"crypto/rand"
	"encoding/gob"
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

func sentOf(err error) (s sent) {
	mark := rand.Text() // stands for a verb's %, and is in no user's text
	text := Wording(func(m Mention) string {
		s.Mentions = append(s.Mentions, m)
		return fmt.Sprintf("%s[%d]s", mark, len(s.Mentions))
	}).Text(err)
	s.Format = strings.NewReplacer("%", "%%", mark, "%").Replace(text)
	return s
}

func (s sent) message() Message {
	var args []any
	for _, m := range s.Mentions {
		args = append(args, m)
	}
	return Sprintf(s.Format, args...)
}

// Encode returns err in a form from which Decode, in another process, gets its message with the options still to be worded.
func Encode(err error) []byte {
	encoded, _ := json.Marshal(sentOf(err)) // it has only strings and numbers
	return encoded
}

// Decode returns the error that was given to Encode.
func Decode(encoded []byte) error {
	var s sent
	if err := json.Unmarshal(encoded, &s); err != nil {
		return errors.New(string(encoded))
	}
	return &Error{s.message()}
}

// GobEncode lets a Message go to another process with its options still to be worded.
func (m Message) GobEncode() ([]byte, error) {
	var encoded bytes.Buffer // not JSON, which would change a file name that is not UTF-8
	err := gob.NewEncoder(&encoded).Encode(sentOf(&Error{m}))
	return encoded.Bytes(), err
}

// GobDecode is the inverse of GobEncode.
func (m *Message) GobDecode(encoded []byte) error {
	var s sent
	err := gob.NewDecoder(bytes.NewReader(encoded)).Decode(&s)
	*m = s.message()
	return err
}
