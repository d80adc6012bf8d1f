package option

// The options of pairs beyond their distance. Where and Radius are options of a pair, and also of one catalogue.
const (
	Score    Name = "score"
	Redshift Name = "redshift"
	Hubble   Name = "hubble"
	OmegaM   Name = "omega-m"
)

// The options of a group.
const (
	Aggregate Name = "aggregate"
	ID        Name = "id"
)

// Prior is an option of one catalogue, in a match with probabilities.
const Prior Name = "prior"
