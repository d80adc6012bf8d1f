package bridge

import (
	"encoding/binary"
	"os"
)

// control is a pipe that brings the numbers of two handles, which Python has duplicated into this process.
type control struct{ *os.File }

func takeControl() (control, error) {
	stdin, err := detachStdin()
	return control{stdin}, err
}

func (c control) accept() (in, out *os.File, err error) {
	var handles [2]uint64
	if err := binary.Read(c, binary.LittleEndian, &handles); err != nil {
		return nil, nil, err
	}
	return os.NewFile(uintptr(handles[0]), "calls"), os.NewFile(uintptr(handles[1]), "answers"), nil
}
