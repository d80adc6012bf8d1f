//go:build !purego

#include "textflag.h"
#include "go_asm.h"

#define FILL(value, x, y) MOVL $value, AX; VMOVD AX, x; VPBROADCASTD x, y

// It reads an optional minus, and digits with at most one point, from the 33 bytes
// that end with the cell. No branch depends on how many digits there are.
//
// func scanDecimalsAVX2(dst []decimal, text []byte, spans []Span, masks *[64]byte)
TEXT ·scanDecimalsAVX2(SB), NOSPLIT, $0-80
	MOVQ dst_base+0(FP), DI
	MOVQ text_base+24(FP), SI
	MOVQ spans_base+48(FP), R8
	MOVQ dst_len+8(FP), R9
	LEAQ (R8)(R9*8), R9
	MOVQ masks+72(FP), R10
	FILL(0x30303030, X10, Y10) // '0'
	FILL(0x76767676, X11, Y11) // takes all but 0..9 to 128 or more
	FILL(0x010a010a, X12, Y12) // 10 and 1
	FILL(0x00010064, X13, Y13) // 100 and 1
	FILL(0x00012710, X14, Y14) // 10000 and 1
	JMP  test

loop:
	MOVL $-1, decimal_places(DI)
	MOVL Span_Start(R8), AX
	MOVL Span_End(R8), BX
	CMPQ BX, $33
	JLT  next
	CMPQ BX, text_len+32(FP)
	JGT  next
	CMPQ AX, BX
	JGE  next

	// CX = the length without a minus, from 1 to 32
	XORL  DX, DX
	CMPB  (SI)(AX*1), $0x2d
	SETEQ DX
	MOVW  DX, decimal_sign(DI)
	MOVQ  BX, CX
	SUBQ  AX, CX
	SUBQ  DX, CX
	LEAQ  -1(CX), AX
	CMPQ  AX, $31
	JHI   next

	// All must be digits but any one point, at DX.
	VPXOR     -32(SI)(BX*1), Y10, Y0
	VPAND     (R10)(CX*1), Y0, Y0
	VPADDUSB  Y11, Y0, Y1
	VPMOVMSKB Y1, AX
	MOVW      $0, decimal_points(DI)
	XORL      DX, DX
	TESTL     AX, AX
	JEQ       join
	CMPQ      CX, $1
	JEQ       next
	TZCNTL    AX, DX
	BLSRL     AX, AX
	JNE       next
	LEAQ      -32(BX)(DX*1), AX
	CMPB      (SI)(AX*1), $0x2e
	JNE       next
	XORL      $31, DX // the places
	MOVW      $1, decimal_points(DI)

	// The digits before the point move up over it.
	VPXOR     -33(SI)(BX*1), Y10, Y1
	VPAND     -1(R10)(CX*1), Y1, Y1
	VMOVDQU   (R10)(DX*1), Y2
	VPBLENDVB Y2, Y0, Y1, Y0

join:
	// Join them into four numbers of eight digits, of which only the last 19 may be other than zero.
	VPMADDUBSW   Y12, Y0, Y0
	VPMADDWD     Y13, Y0, Y0
	VPACKUSDW    Y0, Y0, Y0
	VPMADDWD     Y14, Y0, Y0
	VMOVQ        X0, AX
	RORQ         $32, AX
	CMPQ         AX, $999
	JHI          next
	VEXTRACTI128 $1, Y0, X0
	VMOVD        X0, BX
	VPEXTRD      $1, X0, CX
	IMULQ        $100000000, AX
	ADDQ         BX, AX
	IMULQ        $100000000, AX
	ADDQ         CX, AX
	MOVQ         AX, decimal_digits(DI)
	MOVL         DX, decimal_places(DI)

next:
	ADDQ $Span__size, R8
	ADDQ $decimal__size, DI

test:
	CMPQ R8, R9
	JCS  loop
	VZEROUPPER
	RET

#define FILL64(value, x, y) MOVQ $value, AX; VMOVQ AX, x; VPBROADCASTQ x, y

// The digits are the exact sum of two floats. Their quotient is a first guess and a correction from
// its remainder, which is good to far less than 2^-80 of it. If so much could change the rounding, the result is NaN.
//
// func divideAVX2(dst []float64, found []decimal, powers *[maxDigits + 1]float64)
TEXT ·divideAVX2(SB), NOSPLIT, $0-56
	MOVQ dst_base+0(FP), DI
	MOVQ dst_len+8(FP), CX
	MOVQ found_base+24(FP), SI
	MOVQ powers+48(FP), R8
	LEAQ (DI)(CX*8), CX
	FILL64(0x4330000000000000, X10, Y10) // 2^52
	FILL64(0x4530000000000000, X11, Y11) // 2^84
	FILL64(0x3af0000000000000, X12, Y12) // 2^-80
	FILL64(const_maxDigits, X13, Y13)
	JMP  test

loop:
	// Y0 = digits, Y1 = the rest of each decimal, in the order 0 2 1 3
	VMOVDQU     (SI), Y2
	VMOVDQU     32(SI), Y3
	VPUNPCKLQDQ Y3, Y2, Y0
	VPUNPCKHQDQ Y3, Y2, Y1

	// Y4 = the power of ten; Y9 = unread
	VPMINUD    Y13, Y1, Y2
	VPSLLQ     $32, Y1, Y3
	VPSRLQ     $32, Y3, Y3
	VPCMPGTQ   Y13, Y3, Y9
	VPCMPEQD   Y3, Y3, Y3
	VXORPD     Y4, Y4, Y4
	VGATHERQPD Y3, (R8)(Y2*8), Y4

	// Y0 + Y2 = the digits
	VPSRLQ   $32, Y0, Y3
	VPOR     Y11, Y3, Y3
	VSUBPD   Y11, Y3, Y3
	VPBLENDD $0xaa, Y10, Y0, Y2
	VSUBPD   Y10, Y2, Y2
	VADDPD   Y2, Y3, Y0
	VSUBPD   Y0, Y3, Y3
	VADDPD   Y3, Y2, Y2

	VDIVPD       Y4, Y0, Y5 // the guess
	VFNMADD231PD Y4, Y5, Y0
	VADDPD       Y2, Y0, Y0
	VDIVPD       Y4, Y0, Y0 // the correction
	VMULPD       Y12, Y5, Y6
	VADDPD       Y6, Y0, Y7
	VSUBPD       Y6, Y0, Y0
	VADDPD       Y5, Y7, Y7
	VADDPD       Y5, Y0, Y0
	VCMPPD       $4, Y7, Y0, Y7
	VORPD        Y7, Y9, Y9

	VPSRLQ  $32, Y1, Y1
	VPSLLQ  $63, Y1, Y1
	VORPD   Y1, Y0, Y0
	VORPD   Y9, Y0, Y0
	VPERMPD $0xd8, Y0, Y0
	VMOVUPD Y0, (DI)
	ADDQ    $32, DI
	ADDQ    $(4*decimal__size), SI

test:
	CMPQ DI, CX
	JCS  loop
	VZEROUPPER
	RET
