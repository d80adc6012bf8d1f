package option_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// otherPrograms are the files under internal/ that pass flags to programs other than ours.
var otherPrograms = []string{"storage/storagetest/hdfs.go", "testkit/serve.go", "testkit/testkit.go"}

// flagPattern also finds the start of a flag whose name is a verb's argument.
var flagPattern = regexp.MustCompile("[\"` (](--[a-z%]|-o\\b)")

func TestNoInternalCodeSpellsAFlag(t *testing.T) {
	const root = "../../internal"
	files := token.NewFileSet()
	err := filepath.WalkDir(root, func(file string, _ fs.DirEntry, err error) error {
		name := strings.TrimPrefix(filepath.ToSlash(file), root+"/")
		if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") || slices.Contains(otherPrograms, name) || path.Dir(name) == "front/flags" {
			return err
		}
		source, err := parser.ParseFile(files, file, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(source) {
			if text, ok := node.(*ast.BasicLit); ok && flagPattern.MatchString(text.Value) {
				t.Errorf("%s: %s spells a flag; use option.Errorf or option.Sprintf", files.Position(text.Pos()), text.Value)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
