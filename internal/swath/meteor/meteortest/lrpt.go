package meteortest

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/jpeg"
	"io"
	"math"
)

// LRPT writes the pass as plain CADUs with parity, to be placed by its on-board positions.
func (p Pass) LRPT(w io.Writer) error {
	c := p.msu(1568, 8)
	var zones []byte
	var starts []int
	var faults Faults
	send := func(apid, line int, body []byte) {
		micro := int64(math.Round((c.stamp(line) + faults.Packets) * 1e6))
		day := uint16(micro/86400e6 - 11322)
		if faults.NoDay {
			day = 0
		}
		starts = append(starts, len(zones))
		zones, _ = binary.Append(zones, binary.BigEndian, struct {
			APID, Counter, Length, Day uint16
			Milli                      uint32
			Micro                      uint16
		}{0x800 | uint16(apid), uint16(len(starts) & 0x3FFF), uint16(len(body) + 7), day, uint32(micro % 86400e6 / 1000), uint16(micro % 1000)})
		zones = append(zones, body...)
	}
	for top := 0; top < p.Lines; top += 8 {
		channels := [3]int{1, 2, 4}
		if p.Channels != nil {
			channels = p.Channels(top)
		}
		if p.Faults != nil {
			faults = p.Faults(top)
		}
		for i, strip := range c.strips(top, channels) {
			for x := 0; x < 1568 && channels[i] != faults.Lost; x += 112 {
				quality := 85 + x/112
				send(63+channels[i], top, append([]byte{byte(x / 8), 0, 0, 0xFF, 0xF0, byte(quality)}, blocks(strip.SubImage(image.Rect(x, 0, x+112, 8)), quality)...))
			}
		}
		send(70, top, append(header(c.stamp(top)+faults.Scanner), c.navigation(top, faults)...))
	}
	send(2047, 0, make([]byte, 882)) // an idle packet fills the last frame
	for counter := 0; 882*(counter+1) <= len(zones); counter++ {
		first := 2047
		for len(starts) > 0 && starts[0] < 882*(counter+1) {
			first, starts = min(first, starts[0]-882*counter), starts[1:]
		}
		frame := []byte{0x1A, 0xCF, 0xFC, 0x1D, 0x40, 5, byte(counter >> 16), byte(counter >> 8), byte(counter), 0, 0, 0, byte(first >> 8), byte(first)}
		if _, err := w.Write(withParity(append(frame, zones[882*counter:][:882]...))); err != nil {
			return err
		}
	}
	return nil
}

func (c *camera) strips(top int, channels [3]int) (strips []*image.Gray) {
	for range channels {
		strips = append(strips, image.NewGray(image.Rect(0, 0, 1568, 8)))
	}
	for y := range 8 {
		c.render(top+y, channels[2])
		for i, channel := range channels {
			for x, sample := range c.line[channel-1] {
				strips[i].Pix[y*1568+x] = byte(sample)
			}
		}
	}
	return strips
}

// blocks cuts the coded blocks out of a JPEG file, and undoes its byte stuffing.
func blocks(picture image.Image, quality int) []byte {
	var file bytes.Buffer
	_ = jpeg.Encode(&file, picture, &jpeg.Options{Quality: quality}) // a Buffer does not fail
	_, scan, _ := bytes.Cut(file.Bytes(), []byte("\xFF\xDA\x00\x08"))
	return bytes.ReplaceAll(scan[6:len(scan)-2], []byte{0xFF, 0}, []byte{0xFF})
}

func (c *camera) navigation(line int, faults Faults) []byte {
	if c.NoNavigation {
		return nil
	}
	const clockZero = 1703970000
	second := math.Floor(c.time(line)) - 1
	at := c.state(second).Position
	if faults.Stuck {
		at = c.state(c.time(0)).Position
	}
	block := make([]byte, 64)
	binary.BigEndian.PutUint16(block[4:], 2024)
	binary.BigEndian.PutUint32(block[8:], uint32(c.time(line)+faults.Navigation-clockZero))
	binary.BigEndian.PutUint32(block[32:], uint32(second+faults.Position-clockZero))
	_, _ = binary.Encode(block[36:], binary.BigEndian, at) // it fits
	return block
}

// withParity divides each of the four codewords by the generator, the slow way.
func withParity(frame []byte) []byte {
	const generator = "\x5B\x7F\x56\x10\x1E\x0D\xEB\x61\xA5\x08\x2A\x36\x56\xAB\x20\x71\x20\xAB\x56\x36\x2A\x08\xA5\x61\xEB\x0D\x1E\x10\x56\x7F\x5B\x01"
	rest := append(bytes.Clone(frame), make([]byte, 128)...)
	for i := 4; i < len(frame); i++ {
		for bit, multiple := 0, int(rest[i]); bit < 8; bit, multiple = bit+1, multiple<<1^multiple>>7*0x187 {
			for k := range len(generator) {
				rest[i+4*(k+1)] ^= byte(multiple) * (generator[k] >> bit & 1)
			}
		}
	}
	return append(frame, rest[len(frame):]...)
}

// Randomise applies the CCSDS sequence to CADUs, in place.
func Randomise(frames []byte) {
	s := []byte{1, 1, 1, 1, 1, 1, 1, 1}
	for n := 8; n < 8*1020; n++ {
		s = append(s, s[n-1]^s[n-3]^s[n-5]^s[n-8])
	}
	for ; len(frames) >= 1024; frames = frames[1024:] {
		for n, bit := range s {
			frames[4+n/8] ^= bit << (7 - n%8)
		}
	}
}

// Bytes returns what an encoder writes.
func Bytes(encode func(io.Writer) error) []byte {
	var stream bytes.Buffer
	_ = encode(&stream) // a Buffer does not fail
	return stream.Bytes()
}
