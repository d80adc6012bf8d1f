package find

// Choice is a mode with its options.
type Choice struct {
	Find       Name
	Neighbours int // how many partners Best1 keeps
	Join       Join
	Self       bool // the two catalogues are one, and no row pairs with itself
	Keep       Keep
	// Weighs says that the best is the likeliest, by priors or as a tuple of several catalogues, and not that of the lowest score.
	Weighs bool
}

// Mode returns the way to choose.
func (c *Choice) Mode() Mode {
	if c.Weighs {
		return likeliest{ModeOf(c.Find)}
	}
	return ModeOf(c.Find)
}

// Traits returns those of the mode.
func (c *Choice) Traits() Traits { return ModeOf(c.Find).Traits() }

// CrossesBlocks reports whether the fate of a border row depends on other blocks.
func (c *Choice) CrossesBlocks() bool { return !c.Traits().ByRow() || c.Join.B }

// Resolves reports whether the mode is a Resolver.
func (c *Choice) Resolves() bool {
	_, is := ModeOf(c.Find).(Resolver)
	return is
}

// Join says which rows are written: the pairs, and each catalogue's rows that are in none.
type Join struct{ Pairs, A, B bool }

// Keeps reports whether a catalogue's rows are written even if they are in no pair.
func (j Join) Keeps(catalogue int) bool { return (catalogue == 0 && j.A) || (catalogue > 0 && j.B) }

// Keep says which rows of each group are written.
type Keep string

// The choices of rows from a group.
const (
	KeepAll     Keep = "all"
	KeepSingles Keep = "singles"
	KeepFirst   Keep = "first"
	KeepMin     Keep = "min" // by the rule's Rank
	KeepMax     Keep = "max"
	KeepMean    Keep = "mean" // the first stands for the group, but has none of its own columns
)
