package store

// OpenObjects keeps some objects open, since neighbouring reads come from the same few.
type OpenObjects map[string]*Object

// Open returns an object that is valid until the next call.
func (o OpenObjects) Open(s *Store, name string) (object *Object, err error) {
	const mostOpen = 32
	object = o[name]
	if object != nil {
		return object, nil
	}
	if len(o) == mostOpen {
		o.Close()
	}
	if object, err = s.Open(name); err == nil {
		o[name] = object
	}
	return object, err
}

// Close closes them all.
func (o OpenObjects) Close() {
	for _, object := range o {
		_ = object.Close() // it was only read
	}
	clear(o)
}
