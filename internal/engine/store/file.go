package store

// FileWriter streams an object to a file, so that Remove gives its room back.
type FileWriter struct {
	Name string
	Size int64
	*objectFile
}

// CreateFile starts an object with a new name.
func (s *Store) CreateFile(prefix string) (*FileWriter, error) {
	name := s.NewName(prefix)
	file, err := s.createFile(name, nil)
	if err != nil {
		return nil, err
	}
	return &FileWriter{Name: name, objectFile: file}, nil
}

func (w *FileWriter) Write(p []byte) (int, error) {
	w.Size += int64(len(p))
	return w.objectFile.Write(p)
}

// Abort discards an object that was not closed.
func (w *FileWriter) Abort() { w.file.Abort() }
