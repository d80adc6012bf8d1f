package option

import (
	"errors"
	"fmt"
	"slices"
)

// Message is a text that names options, and has not yet been worded for an interface. The zero value is empty.
type Message struct {
	format string
	args   []any
}

// Sprintf is fmt.Sprintf for a text whose arguments may be a Name, a Mention or another Message, each for a %s.
// It keeps the arguments until the text is worded, so none may be a buffer that is used again.
func Sprintf(format string, args ...any) Message { return Message{format, args} }

// In returns the text in a wording.
func (m Message) In(w Wording) string {
	args := slices.Clone(m.args)
	for i, arg := range args {
		switch a := arg.(type) {
		case Name:
			args[i] = w(Mention{Name: a})
		case Mention:
			args[i] = w(a)
		case error:
			args[i] = errors.New(w.Text(a))
		case Message:
			args[i] = a.In(w)
		}
	}
	return fmt.Errorf(m.format, args...).Error() // unlike Sprintf, it takes %w
}

// String returns the text in the Plain wording.
func (m Message) String() string { return m.In(Plain) }

// Mentions returns the options that the text names, in the order of its arguments.
func (m Message) Mentions() (all []Mention) {
	m.In(func(mention Mention) string {
		all = append(all, mention)
		return ""
	})
	return all
}

// Error is an error that names options: first the one at fault, if one is, and then any that would mend it.
type Error struct{ Message }

// Errorf is fmt.Errorf for an Error. Its arguments are those of Sprintf, and an error among them is wrapped.
func Errorf(format string, args ...any) error { return &Error{Message{format, args}} }

// Error returns the text in the Plain wording.
func (e *Error) Error() string { return e.In(Plain) }

// Unwrap returns the errors among the arguments.
func (e *Error) Unwrap() (causes []error) {
	for _, arg := range e.args {
		if cause, ok := arg.(error); ok {
			causes = append(causes, cause)
		}
	}
	return causes
}
