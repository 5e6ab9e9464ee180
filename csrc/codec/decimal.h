/* Numbers to decimal text and back, the same in every locale. */
#ifndef W2V_DECIMAL_H
#define W2V_DECIMAL_H

#include <stdbool.h>

enum { W2V_LONGEST_DECIMAL = 16 }; /* the most characters that w2v_decimal_write writes */

/* Read all of [text, end) as one number, and return false if it is none. Without `exact`, a number of over 15 digits
 * or with a large exponent may be a few units off in a double's last place, which a float does not show. */
bool w2v_decimal_read(const char *text, const char *end, bool exact, double *value);

/* Write a short decimal that reads back as the same float, and return its end. */
char *w2v_decimal_write(char *text, float value);

#endif
