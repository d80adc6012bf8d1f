//go:build unix

package bridge

import (
	"errors"
	"fmt"
	"net"
	"os"

	"golang.org/x/sys/unix"
)

// control is a socket with no address, on which each byte brings the descriptors of two pipes.
type control struct{ *net.UnixConn }

func takeControl() (control, error) {
	stdin, err := detachStdin()
	if err != nil {
		return control{}, err
	}
	conn, err := net.FileConn(stdin)
	socket, isSocket := conn.(*net.UnixConn)
	if err != nil || !isSocket {
		return control{}, errors.New("this command is only for the Python package to start")
	}
	return control{socket}, nil
}

func (c control) accept() (in, out *os.File, err error) {
	rights := make([]byte, unix.CmsgSpace(2*4))
	_, n, _, _, err := c.ReadMsgUnix(make([]byte, 1), rights)
	if err != nil {
		return nil, nil, err
	}
	var pipes []int
	messages, err := unix.ParseSocketControlMessage(rights[:n])
	if len(messages) == 1 {
		pipes, err = unix.ParseUnixRights(&messages[0])
	}
	if len(pipes) != 2 {
		return nil, nil, errors.Join(fmt.Errorf("a connection came with %d pipes", len(pipes)), err)
	}
	// A lane that waits for its rows then leaves its processor to another.
	err = errors.Join(unix.SetNonblock(pipes[0], true), unix.SetNonblock(pipes[1], true))
	return os.NewFile(uintptr(pipes[0]), "calls"), os.NewFile(uintptr(pipes[1]), "answers"), err
}
