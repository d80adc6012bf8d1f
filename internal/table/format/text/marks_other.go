//go:build !amd64 || purego

package text

func findMarks(marks []uint32, text []byte, delimiter, newline byte) int {
	return findMarksPortable(marks, text, delimiter, newline)
}
