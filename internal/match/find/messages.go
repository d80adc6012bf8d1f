package find

import (
	"unsafe"

	"github.com/skybeam-project/skybeam/internal/engine"
	"github.com/skybeam-project/skybeam/internal/engine/layout"
	"github.com/skybeam-project/skybeam/internal/engine/pack"
	"github.com/skybeam-project/skybeam/internal/source"
	"github.com/skybeam-project/skybeam/schema"
)

// A message tells another block something about a border row. Messages travel in packs, as rows do.
// A message type is a struct without pointers, and has a channel of its own.
type message interface{ channel() channel }

// channel stands where the key of a pack of rows has its catalogue.
type channel int64

const (
	claimChannel channel = -1 - iota
	membershipChannel
	groupSumChannel
	statisticsChannel
	memberChannel
)

// IsMessages reports whether a pack has messages, and not a catalogue's rows.
func IsMessages(p schema.Pack) bool { return p.Key.Catalogue < 0 }

// messageBytes is what a message takes in a map.
const messageBytes = 120

func fieldsOf[T message]() []schema.Field {
	var m T
	return []schema.Field{{Type: schema.Bytes, Size: int(unsafe.Sizeof(m))}}
}

func bytesOf[T message](m *T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(m)), unsafe.Sizeof(*m))
}

// Outbox gathers what a lane sends to other blocks.
type Outbox struct {
	writer *pack.Writer
	blocks int
	runs   []*pack.Run
}

// NewOutbox returns an outbox for a layout of so many blocks. The caller must Close it.
func NewOutbox(work *engine.Workspace, blocks int) *Outbox {
	return &Outbox{writer: pack.NewWriter(work), blocks: blocks}
}

// toResolver is the block that stands for the one task of Resolve.
var toResolver = []layout.Placement{{}}

func (o *Outbox) run(catalogue int, create func() *pack.Run) *pack.Run {
	for _, run := range o.runs {
		if run.Catalogue == catalogue {
			return run
		}
	}
	o.runs = append(o.runs, create())
	return o.runs[len(o.runs)-1]
}

func send[T message](o *Outbox, m T, to []layout.Placement) error {
	run := o.run(int(m.channel()), func() *pack.Run { return pack.NewRun(int(m.channel()), fieldsOf[T](), pack.Unnumbered) })
	for _, holder := range to {
		run.Placements = append(run.Placements, layout.Placement{Row: int32(run.Rows.Len()), Block: holder.Block})
	}
	run.Rows[0].AppendValue(bytesOf(&m))
	return o.writer.AddIfFull(run, o.blocks)
}

// sendKeys sends the keys of one of a block's rows to Resolve.
func (o *Outbox) sendKeys(b *Block, catalogue, row int) error {
	run := o.run(catalogue, func() *pack.Run { return pack.NewRun(catalogue, b.keyFields(catalogue), source.NumberColumn) })
	run.Placements = append(run.Placements, layout.Placement{Row: int32(run.Rows.Len())})
	run.Rows.AppendRange(b.keys[catalogue], row, row+1)
	return o.writer.AddIfFull(run, o.blocks)
}

// Finish returns the packs of all that was sent.
func (o *Outbox) Finish(tally *schema.Tally) ([]schema.Pack, error) {
	return o.writer.Finish(tally, o.blocks, o.runs...)
}

// Close releases the outbox's memory.
func (o *Outbox) Close() { o.writer.Release() }

// messages returns how many the block was sent.
func (b *Block) messages() (n int64) {
	for _, p := range b.Packs {
		if IsMessages(p) {
			n += p.Rows
		}
	}
	return n
}

// receive visits the messages of a type that were sent to the block, in no order.
func receive[T message](b *Block, visit func(*T)) error {
	var m T
	return b.eachOfChannel(m.channel(), fieldsOf[T], func(window schema.Batch) {
		for row := range window.Len() {
			copy(bytesOf(&m), window[0].Value(row))
			visit(&m)
		}
	})
}

func (b *Block) eachOfChannel(c channel, fields func() []schema.Field, visit func(window schema.Batch)) error {
	in := b.inboxes[c]
	if in == nil {
		in = pack.NewReader(b.work, fields(), b.WindowBytes)
		b.inboxes[c] = in
	}
	if err := in.Open(b.Packs, int(c)); err != nil {
		return err
	}
	for _, window := range in.Windows {
		if err := in.Load(window); err != nil {
			return err
		}
		visit(in.Window)
	}
	return nil
}
