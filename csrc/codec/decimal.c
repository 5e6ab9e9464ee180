#include "decimal.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXACT_POWERS = 22 };
static const double POWERS_OF_TEN[EXACT_POWERS + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                       1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                       1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/* value * 10^exponent. It is correctly rounded if a double holds that power of ten exactly. */
static double scaled(double value, int exponent)
{
    if (abs(exponent) > EXACT_POWERS)
        return value ? value * pow(10, exponent) : 0;
    return exponent < 0 ? value / POWERS_OF_TEN[-exponent] : value * POWERS_OF_TEN[exponent];
}

static bool is_digit(const char *at, const char *end) { return at < end && (unsigned)(*at - '0') < 10; }

/* Whether [at, end) is the lower-case `word`, in either case. */
static bool spells(const char *at, const char *end, const char *word)
{
    while (at < end && *word && (*at | 0x20) == *word)
        at++, word++;
    return at == end && !*word;
}

/* Step past a sign if there is one, and return whether it is a minus. */
static bool read_sign(const char **at, const char *end)
{
    bool negative = *at < end && **at == '-';
    *at += negative | (*at < end && **at == '+');
    return negative;
}

/* Like w2v_decimal_read, for a number without a sign. */
static bool read_magnitude(const char *at, const char *end, bool exact, double *value)
{
    const uint64_t full = 1000000000000000000u; /* digits past 19 are dropped */
    const char *start = at;
    uint64_t digits = 0;
    int64_t exponent = 0;
    for (; is_digit(at, end); at++) {
        exponent += digits >= full;
        digits = digits < full ? digits * 10 + (uint64_t)(*at - '0') : digits;
    }
    bool point = at < end && *at == '.';
    for (at += point; is_digit(at, end); at++)
        if (digits < full)
            digits = digits * 10 + (uint64_t)(*at - '0'), exponent--;
    if (at - start == point) { /* there are no digits */
        *value = spells(start, end, "nan") ? NAN : INFINITY;
        return isnan(*value) || spells(start, end, "inf") || spells(start, end, "infinity");
    }
    if (at < end && (*at | 0x20) == 'e') {
        at++;
        bool negative = read_sign(&at, end);
        if (!is_digit(at, end))
            return false;
        int64_t written = 0;
        for (; is_digit(at, end); at++)
            written = written < INT32_MAX ? written * 10 + (*at - '0') : written;
        exponent += negative ? -written : written;
    }
    int power = exponent < -999 ? -999 : exponent > 999 ? 999 : (int)exponent;
    if (exact && (digits >> 53 || abs(power) > EXACT_POWERS)) {
        char plain[32]; /* strtod's decimal point depends on the locale, so this text has none */
        snprintf(plain, sizeof plain, "%llue%d", (unsigned long long)digits, power);
        *value = strtod(plain, NULL);
    } else {
        *value = scaled((double)digits, power);
    }
    return at == end && isfinite(*value);
}

bool w2v_decimal_read(const char *text, const char *end, bool exact, double *value)
{
    static const double signs[2] = {1, -1};
    bool negative = read_sign(&text, end);
    if (!read_magnitude(text, end, exact, value))
        return false;
    *value *= signs[negative];
    return true;
}

/* Return `digits` and set `*exponent` so that digits * 10^exponent reads back as the positive `value`. Seven digits
 * are tried first, then eight; nine are always enough. */
static uint32_t round_trip_digits(float value, int *exponent)
{
    int binary;
    frexp(value, &binary);
    int leading = (binary + 999) * 30103 / 100000 - 301; /* the power of ten of the first digit, or one less */
    while (scaled(value, -leading) >= 10)
        leading++;
    while (scaled(value, -leading) < 1)
        leading--;
    for (*exponent = leading - 6;; --*exponent) {
        uint32_t digits = (uint32_t)(scaled(value, -*exponent) + 0.5);
        /* The margin keeps clear of ties, where readers that round twice would differ. */
        double back = scaled(digits, *exponent);
        if (*exponent == leading - 8 || ((float)(back * (1 + 1e-14)) == value && (float)(back * (1 - 1e-14)) == value))
            return digits;
    }
}

static char *append(char *text, const char *from, int length)
{
    while (length-- > 0)
        *text++ = *from++;
    return text;
}

char *w2v_decimal_write(char *text, float value)
{
    if (isnan(value))
        return append(text, "nan", 3);
    *text = '-';
    text += signbit(value) != 0;
    if (isinf(value) || value == 0)
        return append(text, value ? "inf" : "0.0", 3);

    int exponent;
    uint32_t digits = round_trip_digits(fabsf(value), &exponent);
    for (; digits % 10 == 0; digits /= 10)
        exponent++;
    char buffer[10], *first = buffer + sizeof buffer;
    for (; digits; digits /= 10)
        *--first = (char)('0' + digits % 10);
    int length = (int)(buffer + sizeof buffer - first), whole = length + exponent;

    if (whole > -4 && whole <= 0)
        return append(append(text, "0.000", 2 - whole), first, length);
    if (whole > 0 && whole < length)
        return append(append(append(text, first, whole), ".", 1), first + whole, length - whole);
    if (whole > 0 && whole <= 9)
        return append(append(append(text, first, length), "00000000", exponent), ".0", 2);
    text = append(append(append(text, first, 1), ".", length > 1), first + 1, length - 1);
    int power = abs(whole - 1);
    const char suffix[4] = {'e', whole > 0 ? '+' : '-', (char)('0' + power / 10), (char)('0' + power % 10)};
    return append(text, suffix, 4);
}
