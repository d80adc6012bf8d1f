package option

// The options of a map's colours, times and pointing, and of pictures.
const (
	RGB        Name = "rgb"
	Mosaic     Name = "mosaic"
	Since      Name = "since"
	Until      Name = "until"
	EachPass   Name = "each-pass"
	Coastline  Name = "coastline"
	TimeOffset Name = "time-offset"
	Roll       Name = "roll"
	Yaw        Name = "yaw"
)
