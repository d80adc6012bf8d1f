package storage

import (
	"io"
	"os"
	"sync"
	"time"
)

// writeDurably flushes what write produces to disk. The disk works while write
// does, so that little is left to wait for at the end.
func writeDurably(f *os.File, write func(io.Writer) error) error {
	const interval = 5 * time.Millisecond
	written := make(chan struct{})
	var flusher sync.WaitGroup
	flusher.Go(func() {
		for tick := time.Tick(interval); ; {
			select {
			case <-tick:
				StartWriteBack(f)
			case <-written:
				return
			}
		}
	})
	err := write(f)
	close(written)
	flusher.Wait()
	if err != nil {
		return err
	}
	return f.Sync()
}
