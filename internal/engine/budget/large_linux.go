package budget

import "golang.org/x/sys/unix"

// Large returns n zero bytes, on huge pages where the kernel gives them. Faulting
// in small pages would otherwise cost more than filling them does.
func Large(n int) []byte {
	b := make([]byte, n)
	if n >= 2<<20 {
		_ = unix.Madvise(b, unix.MADV_HUGEPAGE) // only advice
	}
	return b
}
