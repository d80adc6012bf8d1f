package meteor

import (
	"cmp"
	"context"
)

// Survey is what a split of a stream holds, short of its pixels.
type Survey struct {
	Units  []Unit
	Losses Losses
}

// Unit is what has one time stamp: a strip of LRPT, or else a line.
type Unit struct {
	Key          int64
	First, Last  int64    // where its first and last items begin
	Time         float64  // NaN if impossible, and of the day unless Dated
	Service      *Service // nil if no service packet was received
	correction   float64  // the seconds that the other clocks have added to Time
	confirmed    bool     // one of those that has the date bears Time out
	stream, take int      // of the plan
	twin         *Unit    // the same strip in another take
	Dated        bool
	Items        uint16
	Channels     uint8 // a bit for each
	Instrument   uint8 // its id plus one, or 0 if that was not received
}

// Survey reads one split of a stream.
func (r *Reader) Survey(ctx context.Context, s *Stream, split int64) (*Survey, error) {
	survey, f := new(Survey), s.format()
	losses, err := r.scan(ctx, s, split*SplitBytes, min((split+1)*SplitBytes, s.Size()), func(it item) {
		unit := Unit{Key: it.key, First: it.at, Last: it.at, Time: it.time, Dated: it.dated, Items: 1}
		switch {
		case f.records != nil:
			unit.Channels = 1<<len(f.channels) - 1
			if f.records == &hrptLayout {
				unit.Instrument = it.data[instrumentAt]>>4 + 1
			}
		case apidOf(it.data) != serviceAPID:
			unit.Channels = 1 << (apidOf(it.data) - firstAPID)
		case len(it.data) >= packetHeader+lineHeader:
			unit.Instrument = it.data[packetHeader+instrumentAt]>>4 + 1
			unit.Service = readService(it.data)
			unit.Service.Parity = it.parity
		}
		survey.Units = appendUnit(survey.Units, unit)
	})
	survey.Losses = losses
	return survey, err
}

// appendUnit joins a unit to a recent one with its key: packets with damaged times may have come between.
func appendUnit(units []Unit, next Unit) []Unit {
	for i := len(units) - 1; i >= 0 && i >= len(units)-8; i-- {
		u := &units[i]
		if u.Key == next.Key {
			u.Last, u.Items, u.Channels = next.Last, u.Items+next.Items, u.Channels|next.Channels
			u.Instrument, u.Service = max(u.Instrument, next.Instrument), cmp.Or(u.Service, next.Service)
			return units
		}
		if u.Items >= convincing {
			break
		}
	}
	return append(units, next)
}
