package pipelines

import "github.com/skybeam-project/skybeam/internal/swath/meteor"

// Recordings is the input of a swath job: Meteor-M bit streams or soft symbols and, for a map or pictures, scenes too.
type Recordings struct {
	// Paths are files, folders, globs or URLs. Files of one format that follow each other are read as one stream,
	// and copies of one pass are merged.
	Paths []string
	// TLE names a file of element sets, as TLEs or as OMM in CSV or JSON. It places the passes that have no on-board positions, and is checked against those that have.
	TLE string
	// Date, as YYYY-MM-DD in UTC, is the day on which a stream starts that has no date of its own.
	Date string
	// Satellite, such as N2-4, is the sender of a stream that does not say.
	Satellite string
	// IgnoreParity keeps the LRPT frames that Reed-Solomon cannot correct.
	IgnoreParity bool
}

// Pass is an unbroken run of scan lines in a stream.
type Pass = meteor.Pass

// Reception is what a swath job found in its recordings, and what was lost.
type Reception struct {
	Passes []Pass `json:"passes"`
	Scenes int64  `json:"scenes"`
	meteor.Losses
	DamagedPackets int64 `json:"damaged_packets"`
	// DamagedStrips could not be read from scene files, and UnreadableScenes says why whole files could not.
	DamagedStrips    int64    `json:"damaged_strips"`
	UnreadableScenes []string `json:"unreadable_scenes"`
	// LeftOut says why each other file or pass could not be used.
	LeftOut []string `json:"left_out"`
	// PassesOffDate send a date of their own that is not the one given.
	PassesOffDate int `json:"passes_off_date"`
	// Unfitted says that some instrument's pointing has never been checked against the ground.
	Unfitted bool `json:"unfitted_geometry"`
}
