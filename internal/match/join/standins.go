package join

import "github.com/skybeam-project/skybeam/schema"

// unfolded puts before a column of row numbers the columns that it stands for, so that they are named as if they were carried.
func unfolded(columns []column) (all []column) {
	for _, c := range columns {
		for _, field := range c.StandsFor {
			all = append(all, column{Field: field, catalogue: c.catalogue, carried: true})
		}
		all = append(all, c)
	}
	return all
}

// folded is the inverse of unfolded.
func folded(all []column) (columns []column) {
	var absent []schema.Field
	for _, c := range all {
		if c.fill == nil {
			absent = append(absent, c.Field)
			continue
		}
		c.StandsFor, absent = absent, nil
		columns = append(columns, c)
	}
	return columns
}
