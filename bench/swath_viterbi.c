/* The peer for soft symbols: libfec's Viterbi decoder alone, told the phase. It finds no frames and checks no parity. */
#include <fec.h>
#include <stdio.h>

enum { BITS = 1 << 16 };

int main(int argc, char **argv) {
	static unsigned char values[2 * BITS], decoded[BITS / 8];
	int polynomials[2] = {0x4F, 0x6D};
	FILE *in = argc == 3 ? fopen(argv[1], "rb") : NULL, *out = in ? fopen(argv[2], "wb") : NULL;
	if (!out) {
		fputs("usage: swath_viterbi SYMBOLS BITS\n", stderr);
		return 1;
	}
	set_viterbi27_polynomial(polynomials);
	void *decoder = create_viterbi27(BITS);
	for (size_t bits; (bits = fread(values, 2, BITS, in)) > 8;) {
		for (size_t i = 0; i < 2 * bits; i++)
			values[i] = 127 - (signed char)values[i];
		init_viterbi27(decoder, 0);
		update_viterbi27_blk(decoder, values, bits);
		chainback_viterbi27(decoder, decoded, bits - 6, 0);
		fwrite(decoded, 1, bits / 8, out);
	}
	return fclose(out) != 0;
}
