//go:build !purego

#include "textflag.h"
#include "go_asm.h"

// These follow the portable code operation for operation, so that they round alike.

// WITH sets dst to "src op constant".
#define WITH(op, constant, src, dst) VBROADCASTSD (constant)(R8), Y15; op Y15, src, dst

// TERMS sets dst to sine[i] + x² sine[i+1], with x² in Y5.
#define TERMS(i, dst) WITH(VMULPD, constants_sine+8*i+8, Y5, dst); WITH(VADDPD, constants_sine+8*i, dst, dst)

// SIN_QUADRANT replaces Y4 with its sine, and uses Y5 to Y10.
#define SIN_QUADRANT \
	VMULPD Y4, Y4, Y5; VMULPD Y5, Y5, Y6; VMULPD Y6, Y6, Y7; \
	TERMS(0, Y8); TERMS(2, Y9); VMULPD Y6, Y9, Y9; VADDPD Y9, Y8, Y8; \
	TERMS(4, Y9); TERMS(6, Y10); VMULPD Y6, Y10, Y10; VADDPD Y10, Y9, Y9; \
	TERMS(8, Y10); VMULPD Y7, Y10, Y10; VADDPD Y10, Y9, Y9; VMULPD Y7, Y9, Y9; VADDPD Y9, Y8, Y8; \
	VMULPD Y5, Y4, Y5; VMULPD Y8, Y5, Y5; VADDPD Y5, Y4, Y4

// TINY_SERIES is tinySeries, and uses Y5 and Y6.
#define TINY_SERIES(x, terms) \
	VMULPD x, x, Y5; WITH(VMULPD, terms+8, Y5, Y6); WITH(VADDPD, terms, Y6, Y6); \
	VMULPD x, Y5, Y5; VMULPD Y6, Y5, Y5; VADDPD Y5, x, x

#define TRUNCATE(r) VROUNDPD $3, r, r; WITH(VADDPD, constants_toInteger, r, r); VPSUBQ Y15, r, r

#define SPREAD(step, by) \
	VBROADCASTSD (constants_spread+8*step)(R8), Y15; \
	VPSLLQ $by, Y6, Y0; VPOR Y0, Y6, Y6; VPAND Y15, Y6, Y6; \
	VPSLLQ $by, Y7, Y0; VPOR Y0, Y7, Y7; VPAND Y15, Y7, Y7

// This is project and index. It works out both the equator's answer and the caps', and picks one.
//
// func fineCellsAVX2(dst []FineCell, ra, dec []float64, c *constants)
TEXT ·fineCellsAVX2(SB), NOSPLIT, $0-80
	MOVQ   dst_base+0(FP), DI
	MOVQ   dst_len+8(FP), CX
	MOVQ   ra_base+24(FP), SI
	MOVQ   dec_base+48(FP), DX
	MOVQ   c+72(FP), R8
	XORQ   AX, AX
	VXORPD Y14, Y14, Y14
	JMP    test

loop:
	VMOVUPD (SI)(AX*8), Y0
	VMOVUPD (DX)(AX*8), Y1
	VADDPD  Y0, Y1, Y13
	VCMPPD  $3, Y13, Y13, Y13 // missing

	// Y0 = WrapRA(ra) / 90
	WITH(VDIVPD, constants_turn, Y0, Y2)
	VROUNDPD $1, Y2, Y2
	VMULPD   Y15, Y2, Y2
	VSUBPD   Y2, Y0, Y0
	VCMPPD   $1, Y15, Y0, Y2
	VMAXPD   Y14, Y0, Y0
	VANDPD   Y2, Y0, Y0
	WITH(VDIVPD, constants_quarter, Y0, Y0)

	// Y4 = the angle whose sine is needed; Y12 = between the caps
	WITH(VANDPD, constants_magnitude, Y1, Y2)
	VBROADCASTSD constants_capDec(R8), Y15
	VCMPPD       $2, Y15, Y2, Y12
	VBROADCASTSD constants_quarter(R8), Y3
	VSUBPD       Y2, Y3, Y3
	WITH(VMULPD, constants_half, Y3, Y3)
	VBLENDVPD    Y12, Y1, Y3, Y4
	WITH(VMULPD, constants_radians, Y4, Y4)

	SIN_QUADRANT

	// Between the caps: Y6 = x, Y7 = y, Y8 = face
	WITH(VMULPD, constants_threeQuarters, Y4, Y2)
	WITH(VADDPD, constants_half, Y0, Y3)
	VSUBPD  Y2, Y3, Y7 // rising
	VADDPD  Y2, Y3, Y6 // falling
	WITH(VMULPD, constants_side, Y7, Y7)
	VMULPD  Y15, Y6, Y6
	TRUNCATE(Y7)
	TRUNCATE(Y6)
	VPSRLQ  $const_MaxOrder, Y7, Y2
	VPSRLQ  $const_MaxOrder, Y6, Y3
	VPMINUD Y2, Y3, Y8
	WITH(VPAND, constants_column, Y8, Y8)
	VPSUBQ  Y3, Y2, Y2
	VPSLLQ  $2, Y2, Y2
	VPADDQ  Y2, Y8, Y8
	WITH(VPADDQ, constants_row, Y8, Y8)
	WITH(VPAND, constants_withinFace, Y6, Y6)
	VPANDN  Y15, Y7, Y7

	// In a cap: Y2 = west, Y3 = east, Y9 = column
	VROUNDPD     $3, Y0, Y9
	WITH(VMINPD, constants_three, Y9, Y9)
	VSUBPD       Y9, Y0, Y2
	VBROADCASTSD constants_one(R8), Y3
	VSUBPD       Y2, Y3, Y3
	WITH(VMULPD, constants_capWidth, Y4, Y4)
	VMULPD       Y4, Y2, Y2
	VMULPD       Y4, Y3, Y3
	WITH(VMINPD, constants_lastFineCell, Y2, Y2)
	VMINPD       Y15, Y3, Y3
	TRUNCATE(Y2)
	TRUNCATE(Y3)
	TRUNCATE(Y9)

	// The sign of dec picks the cap.
	WITH(VPXOR, constants_withinFace, Y3, Y4)
	VPXOR     Y15, Y2, Y5
	WITH(VPADDQ, constants_row, Y9, Y10)
	VPADDQ    Y15, Y10, Y10
	VBLENDVPD Y1, Y2, Y4, Y4
	VBLENDVPD Y1, Y3, Y5, Y5
	VBLENDVPD Y1, Y10, Y9, Y9
	VBLENDVPD Y12, Y6, Y4, Y6
	VBLENDVPD Y12, Y7, Y5, Y7
	VBLENDVPD Y12, Y8, Y9, Y8

	SPREAD(0, 16)
	SPREAD(1, 8)
	SPREAD(2, 4)
	SPREAD(3, 2)
	SPREAD(4, 1)
	VPADDQ       Y7, Y7, Y7
	VPSLLQ       $(2*const_MaxOrder), Y8, Y8
	VPOR         Y6, Y8, Y8
	VPOR         Y7, Y8, Y8
	VBROADCASTSD constants_missing(R8), Y15
	VBLENDVPD    Y13, Y15, Y8, Y8
	VMOVDQU      Y8, (DI)(AX*8)
	ADDQ         $4, AX

test:
	CMPQ AX, CX
	JLT  loop
	VZEROUPPER
	RET

// This is Separation where the angle is tiny. Elsewhere it gives NaN.
//
// func tinySeparationsAVX2(dst []Angle, pairs *pairChunk, c *constants)
TEXT ·tinySeparationsAVX2(SB), NOSPLIT, $0-40
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ pairs+24(FP), SI
	MOVQ c+32(FP), R8
	XORQ AX, AX
	JMP  test

loop:
	VBROADCASTSD constants_magnitude(R8), Y14
	VANDPD       pairChunk_deltaRA(SI)(AX*8), Y14, Y0
	VANDPD       pairChunk_deltaDec(SI)(AX*8), Y14, Y1
	VANDPD       pairChunk_sumDec(SI)(AX*8), Y14, Y2
	VBROADCASTSD constants_halfTurn(R8), Y4
	VSUBPD       Y2, Y4, Y4
	WITH(VMULPD, constants_halfRadians, Y4, Y4)
	VMULPD       Y15, Y0, Y0
	VMULPD       Y15, Y1, Y1
	VADDPD       Y0, Y1, Y13
	VBROADCASTSD constants_tinyAngle(R8), Y15
	VCMPPD       $5, Y15, Y13, Y13 // not tiny

	SIN_QUADRANT
	TINY_SERIES(Y0, constants_tinySine) // t
	TINY_SERIES(Y1, constants_tinySine) // s
	VMULPD       Y0, Y0, Y0
	VMULPD       Y1, Y1, Y1
	VBROADCASTSD constants_one(R8), Y2
	VSUBPD       Y0, Y2, Y2
	VMULPD       Y2, Y1, Y1
	VMULPD       Y4, Y0, Y0
	VMULPD       Y4, Y0, Y0
	VADDPD       Y0, Y1, Y0
	VSQRTPD      Y0, Y0
	TINY_SERIES(Y0, constants_tinyArcsine)
	WITH(VMULPD, constants_twoRadians, Y0, Y0)
	VORPD        Y13, Y0, Y0
	VMOVUPD      Y0, (DI)(AX*8)
	ADDQ         $4, AX

test:
	CMPQ AX, CX
	JLT  loop
	VZEROUPPER
	RET
