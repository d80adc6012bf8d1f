package ecsv

import (
	"go.yaml.in/yaml/v3"

	"github.com/skybeam-project/skybeam/schema"
)

// objectsKey is where a table's meta says how astropy is to build its objects from plain columns.
const objectsKey = "__serialized_columns__"

// masksIn returns the name of the mask of each column that has one. A masked
// array may lie deep in an object, as the RA of a SkyCoord does.
func masksIn(objects *yaml.Node) map[string]string {
	masks := map[string]string{}
	var search func(node *yaml.Node)
	search = func(node *yaml.Node) { // it follows no alias, so it sees each node once
		if data, mask := lookUp(lookUp(node, "data"), "name").Value, lookUp(lookUp(node, "mask"), "name").Value; data != "" && mask != "" {
			masks[data] = mask
		}
		for _, child := range node.Content {
			if child.Kind == yaml.MappingNode {
				search(child)
			}
		}
	}
	search(objects)
	return masks
}

// masksMeta returns the meta that ties fields to their Masks, or nil if they have none.
func masksMeta(fields []schema.Field) map[string]*yaml.Node {
	word := func(text string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text} }
	mapping := func(tag string, pairs ...*yaml.Node) *yaml.Node {
		return &yaml.Node{Kind: yaml.MappingNode, Tag: tag, Content: pairs}
	}
	stored := func(name string) *yaml.Node {
		return mapping("!astropy.table.SerializedColumn", word("name"), word(name))
	}
	objects := mapping("")
	for _, f := range fields {
		if f.Mask != "" {
			objects.Content = append(objects.Content, word(f.Name), mapping("",
				word("__class__"), word("astropy.table.column.MaskedColumn"), word("data"), stored(f.Name), word("mask"), stored(f.Mask)))
		}
	}
	if objects.Content == nil {
		return nil
	}
	return map[string]*yaml.Node{objectsKey: objects}
}
