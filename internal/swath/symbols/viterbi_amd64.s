//go:build !purego

#include "textflag.h"

// BUTTERFLIES takes 16 states of each half to 32 states, which it leaves in low and high with their
// middle quarters swapped. It stores their choices at a byte of the step's. Y4 has the two values.
#define BUTTERFLIES(low, high, same, other, at) \
	VPMADDUBSW Y4, same, Y5; \
	VPMADDUBSW Y4, other, Y6; \
	VPADDW     Y6, high, Y7; \
	VPADDW     Y5, high, Y8; \
	VPADDW     Y5, low, Y5; \
	VPADDW     Y6, low, Y6; \
	VPSUBW     Y5, Y7, Y7; \
	VPSUBW     Y6, Y8, Y8; \
	VPMINSW    Y9, Y7, Y7; \
	VPMINSW    Y9, Y8, Y8; \
	VPADDW     Y7, Y5, Y5; \
	VPADDW     Y8, Y6, Y6; \
	VPUNPCKLWD Y6, Y5, low; \
	VPUNPCKHWD Y6, Y5, high; \
	VPSRLW     $8, Y7, Y7; \
	VPAND      Y10, Y8, Y8; \
	VPOR       Y7, Y8, Y7; \
	VPMOVMSKB  Y7, BX; \
	MOVL       BX, at(DI)(AX*8)

// func advanceAVX2(c *costs, table *branches, first, second []byte, choices []uint64)
TEXT ·advanceAVX2(SB), NOSPLIT, $0-88
	MOVQ     c+0(FP), R8
	MOVQ     table+8(FP), R9
	MOVQ     first_base+16(FP), SI
	MOVQ     second_base+40(FP), DX
	MOVQ     choices_base+64(FP), DI
	MOVQ     choices_len+72(FP), CX
	VMOVDQU  (R8), Y0
	VMOVDQU  32(R8), Y1
	VMOVDQU  64(R8), Y2
	VMOVDQU  96(R8), Y3
	VMOVDQU  (R9), Y11
	VMOVDQU  32(R9), Y12
	VMOVDQU  64(R9), Y13
	VMOVDQU  96(R9), Y14
	VPXOR    Y9, Y9, Y9
	VPCMPEQW Y10, Y10, Y10
	VPSLLW   $15, Y10, Y10 // the signs
	XORQ     AX, AX
	JMP      test

loop:
	VPBROADCASTB (SI)(AX*2), Y4
	VPBROADCASTB (DX)(AX*2), Y5
	VPUNPCKLBW   Y5, Y4, Y4
	BUTTERFLIES(Y0, Y2, Y11, Y13, 0)
	BUTTERFLIES(Y1, Y3, Y12, Y14, 4)
	VPERM2I128   $0x31, Y2, Y0, Y5
	VPERM2I128   $0x20, Y2, Y0, Y0
	VPERM2I128   $0x20, Y3, Y1, Y2
	VPERM2I128   $0x31, Y3, Y1, Y3
	VMOVDQA      Y5, Y1
	INCQ         AX

test:
	CMPQ    AX, CX
	JLT     loop
	VMOVDQU Y0, (R8)
	VMOVDQU Y1, 32(R8)
	VMOVDQU Y2, 64(R8)
	VMOVDQU Y3, 96(R8)
	VZEROUPPER
	RET
