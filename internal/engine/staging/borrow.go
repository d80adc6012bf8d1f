package staging

import "fmt"

// Hold runs work, which cannot be cut smaller and holds so many bytes. If they are more than a lane
// can spare, it waits for the reserve, and calls free afterwards to drop what work has kept.
// If they are too many even so, it returns tooLarge, with a budget that is enough.
func (a *Area) Hold(bytes int64, work func() error, free func(), tooLarge error) error {
	if bytes <= a.Spare() {
		return work()
	}
	if bytes > a.MostToBorrow() {
		return fmt.Errorf("%w, or pass --memory %dMiB", tooLarge, a.config.memoryToBorrow(bytes)>>20)
	}
	a.borrowing.Lock()
	defer a.borrowing.Unlock()
	defer free()
	if err := a.Err(); err != nil {
		return err
	}
	return work()
}

// memoryToBorrow returns a budget for a machine, in whole steps of 64 MiB, under which a lane could borrow so many bytes.
func (c Config) memoryToBorrow(bytes int64) int64 {
	const step = 64 << 20
	c.Reserve = max(c.Reserve, bytes)
	for c.Memory = max(bytes, GuaranteedMemory) / step * step; ; c.Memory += max(c.Memory/step/16, 1) * step {
		// The lane's spare memory is left for the other rows of what will then be a larger block.
		if b, err := c.budget(); err == nil && b.Reserve >= bytes {
			return c.Memory
		}
	}
}
