package schema

// Tile stands for a square of a map, or one scene's part of it. Beam moves the
// Tile; the pixels stay where they were staged.
type Tile struct {
	Level       int64 // 0 is the full resolution, and each level above has half that of the last
	Column, Row int64
	Scene       int64 // scenes are numbered by time, which decides between equal views

	Object       string
	Offset, Size int64
	// MaskSize is how much of Size is the mask, once the tile is encoded for a GeoTIFF. Until then it is 0.
	MaskSize int64
}
