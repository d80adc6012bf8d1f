package option

import (
	"errors"
	"strings"
)

// Wording spells an option in the terms of one interface.
type Wording func(Mention) string

// Plain is the wording of a message that no interface has worded: ra1, or ra1=dec.
var Plain Wording = func(m Mention) string { return withValue(m.Numbered(), "=", m.Value) }

// Flags is the wording of the command: --ra1, or --ra1 dec.
var Flags Wording = func(m Mention) string {
	if m.Name == Output {
		return withValue("-o", " ", m.Value)
	}
	return withValue("--"+m.Numbered(), " ", m.Value)
}

// OrFlags returns the wording, or Flags if it is nil.
func (w Wording) OrFlags() Wording {
	if w == nil {
		return Flags
	}
	return w
}

func withValue(name, separator, value string) string {
	if value == "" {
		return name
	}
	return name + separator + value
}

// Text returns the message of err, with each option in it spelt in this wording, however deep it is wrapped.
func (w Wording) Text(err error) string {
	var causes []error
	switch e := err.(type) { //nolint:errorlint // this walks the chain itself
	case *Error:
		return e.In(w)
	case worded:
		return w.Text(e.error)
	case interface{ Unwrap() []error }:
		causes = e.Unwrap()
	default:
		causes = append(causes, errors.Unwrap(err))
	}
	text := err.Error()
	for _, cause := range causes {
		if cause == nil {
			continue
		}
		if at := strings.LastIndex(text, cause.Error()); at >= 0 {
			text = text[:at] + w.Text(cause) + text[at+len(cause.Error()):]
		}
	}
	return text
}

// Texts returns messages in this wording.
func (w Wording) Texts(messages []Message) (texts []string) {
	for _, m := range messages {
		texts = append(texts, m.In(w))
	}
	return texts
}

// Wrap returns an error whose message is in this wording, and which another interface can word again. It keeps nil.
func (w Wording) Wrap(err error) error {
	if err == nil || w.Text(err) == err.Error() {
		return err
	}
	return worded{err, w.Text(err)}
}

type worded struct {
	error
	text string
}

func (e worded) Error() string { return e.text }

func (e worded) Unwrap() error { return e.error }
