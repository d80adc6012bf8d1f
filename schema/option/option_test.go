package option_test

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"testing"

	"github.com/skybeam-project/skybeam/schema/option"
)

var keywords option.Wording = func(m option.Mention) string { return m.Numbered() + "=" + m.Value }

// swapped has a user's text that looks like an option and like a format, under two layers of wrapping.
func swapped() error {
	inner := option.Errorf("%w; pass %s %s", fs.ErrInvalid, option.RA.Of(1).As("dec"), option.Dec.Of(1).As("ra"))
	return option.Errorf("cannot use %s: %w", option.Output, fmt.Errorf("ra1=dec 100%%d.csv: %w", inner))
}

const (
	asFlags    = "cannot use -o: ra1=dec 100%d.csv: invalid argument; pass --ra1 dec --dec1 ra"
	asKeywords = "cannot use output=: ra1=dec 100%d.csv: invalid argument; pass ra1=dec dec1=ra"
)

func TestEachInterfaceWordsAnErrorItsOwnWay(t *testing.T) {
	for name, err := range map[string]error{
		"as made": swapped(), "worded before": option.Flags.Wrap(swapped()), "from a worker": option.Decode(option.Encode(swapped())),
	} {
		if got := option.Flags.Wrap(err).Error(); got != asFlags {
			t.Errorf("%s, as flags: %s", name, got)
		}
		if got := keywords.Text(errors.Join(err, fs.ErrClosed)); got != asKeywords+"\n"+fs.ErrClosed.Error() {
			t.Errorf("%s, as keywords: %s", name, got)
		}
	}
}

func TestAWordedErrorKeepsItsCauseAndItsOptions(t *testing.T) {
	err := option.Flags.Wrap(swapped())
	typed, ok := errors.AsType[*option.Error](err)
	want := []option.Mention{{Name: option.Output}, option.RA.Of(1).As("dec"), option.Dec.Of(1).As("ra")}
	if !errors.Is(err, fs.ErrInvalid) || !ok || !slices.Equal(typed.Mentions(), want) {
		t.Errorf("got %#v", err)
	}
}

func TestMessagesKeepTheirOptionsThroughGob(t *testing.T) {
	var wire bytes.Buffer
	var got []option.Message
	sent := []option.Message{option.Sprintf("%s", swapped()), option.Sprintf("%s", "100%\xff"), {}}
	if err := errors.Join(gob.NewEncoder(&wire).Encode(sent), gob.NewDecoder(&wire).Decode(&got)); err != nil {
		t.Fatal(err)
	}
	if texts := option.Flags.Texts(got); !slices.Equal(texts, []string{asFlags, "100%\xff", ""}) {
		t.Errorf("got %q", texts)
	}
}

func TestNearest(t *testing.T) {
	for typed, want := range map[string]string{"raduis": "radius", "RA": "ra", "parallax": ""} {
		if got := option.Nearest(typed, []string{"ra", "radius"}); got != want {
			t.Errorf("%s gave %q", typed, got)
		}
	}
}
