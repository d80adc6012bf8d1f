package option

// The options that, with MOC, select a region of the first catalogue.
const (
	Cone Name = "cone"
	Box  Name = "box"
)
