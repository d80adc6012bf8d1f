// Package loopback keeps the ports of Beam's Java runners off the network.
//
// Before version 2.79, Beam chooses a loopback address for each server that talks
// to a worker, but passes only its port to gRPC, which then listens on every
// interface. No option changes that, so this package corrects that one call in a
// copy of the jar.
package loopback

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	coreJarPrefix = "beam-sdks-java-core-"
	className     = "org/apache/beam/sdk/fn/server/ServerFactory$InetSocketAddressServerFactory.class"
	// classDigest is that of the class in Beam 2.77.0. The numbers below hold only
	// for it, and are as `javap -v -p` shows them.
	classDigest = "ba084df3aaf64d32f2d72891472f69efc74960d22d623ab97febff2ed9022346"

	constantCount   = 251
	constantsEnd    = 6481 // The offset of the first byte after the constant pool.
	getPortConstant = 158  // InetSocketAddress.getPort
	builderConstant = 160  // The class NettyServerBuilder.
	forPortConstant = 164  // NettyServerBuilder.forPort
)

// From The Java Virtual Machine Specification, sections 4.1, 4.4 and 6.5.
const (
	constantCountOffset = 8

	utf8Tag        = 1
	methodTag      = 10
	nameAndTypeTag = 12

	nop           = 0x00
	invokeVirtual = 0xb6
	invokeStatic  = 0xb8
)

// Confine returns jars, with Beam 2.77's core replaced by a corrected copy that it
// writes in dir. The jars of any other version stay as they are.
func Confine(jars []string, dir string) ([]string, error) {
	jars = slices.Clone(jars)
	for i, jar := range jars {
		if !strings.HasPrefix(filepath.Base(jar), coreJarPrefix) {
			continue
		}
		var err error
		if jars[i], err = confineCore(jar, dir); err != nil {
			return nil, fmt.Errorf("cannot copy %s: %w", jar, err)
		}
	}
	return jars, nil
}

func confineCore(path, dir string) (string, error) {
	jar, err := zip.OpenReader(path)
	if err != nil {
		return "", err
	}
	defer jar.Close()
	class, err := fs.ReadFile(jar, className)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	if fmt.Sprintf("%x", sha256.Sum256(class)) != classDigest {
		return path, nil
	}
	file, err := os.Create(filepath.Join(dir, filepath.Base(path)))
	if err != nil {
		return "", err
	}
	return file.Name(), errors.Join(copyWithClass(zip.NewWriter(file), jar.File, bindWholeAddress(class)), file.Close())
}

func copyWithClass(to *zip.Writer, entries []*zip.File, class []byte) error {
	for _, entry := range entries {
		// A folder's entry may be compressed, which Copy refuses, and Java needs none.
		if entry.Name == className || entry.FileInfo().IsDir() {
			continue
		}
		if err := to.Copy(entry); err != nil {
			return err
		}
	}
	entry, err := to.Create(className)
	if err == nil {
		_, err = entry.Write(class)
	}
	return errors.Join(err, to.Close())
}

// bindWholeAddress turns NettyServerBuilder.forPort(socket.getPort()) into
// NettyServerBuilder.forAddress(socket). The code keeps its length, so no offset in it moves.
func bindWholeAddress(class []byte) []byte {
	const name, signature, nameAndType, forAddress, newCount = constantCount, constantCount + 1, constantCount + 2, constantCount + 3, constantCount + 4
	class = slices.Concat(
		class[:constantsEnd],
		utf8Constant("forAddress"),
		utf8Constant("(Ljava/net/SocketAddress;)Lorg/apache/beam/vendor/grpc/v1p69p0/io/grpc/netty/NettyServerBuilder;"),
		encode(nameAndTypeTag, name, signature),
		encode(methodTag, builderConstant, nameAndType),
		bytes.Replace(class[constantsEnd:],
			slices.Concat(encode(invokeVirtual, getPortConstant), encode(invokeStatic, forPortConstant)),
			slices.Concat([]byte{nop, nop, nop}, encode(invokeStatic, forAddress)), 1),
	)
	binary.BigEndian.PutUint16(class[constantCountOffset:], newCount)
	return class
}

func utf8Constant(text string) []byte { return append(encode(utf8Tag, uint16(len(text))), text...) }

// encode returns a constant or an instruction.
func encode(kind byte, operands ...uint16) []byte {
	encoded := []byte{kind}
	for _, operand := range operands {
		encoded = binary.BigEndian.AppendUint16(encoded, operand)
	}
	return encoded
}
