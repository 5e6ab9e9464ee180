#include "vector_file.h"

#include <limits.h>
#include <math.h>
#include <string.h>

#include "base/compiler.h"
#include "decimal.h"

#define FLOAT_OVERFLOW 0x1.ffffffp127 /* the least double that rounds to an infinite float */

static bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r'; }

/* The end of [start, end) without its trailing blanks. */
static const char *trim_end(const char *start, const char *end)
{
    while (end > start && is_blank(end[-1]))
        end--;
    return end;
}

/* The start of the field that ends at `end`. */
static const char *field_start(const char *start, const char *end)
{
    while (end > start && ((unsigned char)end[-1] > ' ' || !is_blank(end[-1])))
        end--;
    return end;
}

/* Whether a valid number has no point, no exponent and no letters. */
static bool is_whole_number(const char *start, const char *end)
{
    for (; start < end; start++)
        if (*start == '.' || *start > '9')
            return false;
    return true;
}

/* Keys may hold spaces, so a row with one number too many could pass for a row with a longer key. The key's last
 * word counts as such a number if it is written like the vector's first number, [first, first_end). So
 * "route 66 0.1 0.2" has the key "route 66", and "a 0.5 0.1 0.2" is faulty. A tab after the key overrides this. */
static bool key_ends_in_component(const char *key, const char *key_end, const char *first, const char *first_end)
{
    const char *last = field_start(key, key_end);
    double unused;
    if (last == key || (*key_end == '\t' && last[-1] == ' ') || !w2v_decimal_read(last, key_end, false, &unused))
        return false;
    return !is_whole_number(last, key_end) || is_whole_number(first, first_end);
}

/* Read the row on [line, end). Its last `size` fields are the vector. Its key is all that comes before them, less
 * one separator. The blank lines that precede the row start at rows->consumed. */
static w2v_row_fault read_line(const char *buffer, const char *line, const char *end, w2v_rows *rows)
{
    const char *field = end, *field_end = end;
    for (size_t i = rows->size; i-- > 0;) {
        field_end = trim_end(line, field);
        field = field_start(line, field_end);
        if (field == line)
            return W2V_TOO_FEW_FIELDS;
        double value;
        if (!w2v_decimal_read(field, field_end, rows->doubles, &value) ||
            (!rows->doubles && fabs(value) >= FLOAT_OVERFLOW && isfinite(value))) {
            rows->fault_start = (size_t)(field - buffer);
            rows->fault_end = (size_t)(field_end - buffer);
            return W2V_NOT_A_NUMBER;
        }
        if (rows->doubles)
            ((double *)rows->vectors)[rows->rows * rows->size + i] = value;
        else
            ((float *)rows->vectors)[rows->rows * rows->size + i] = (float)value;
    }
    const char *key = line, *key_end = trim_end(line, field);
    while (key < key_end && is_blank(*key))
        key++;
    if (key_ends_in_component(key, key_end, field, field_end))
        return W2V_TOO_MANY_NUMBERS;
    /* A key of nothing but white space may hold newlines, which look like blank lines above its row. */
    rows->keys[2 * rows->rows] = key == key_end ? (int64_t)rows->consumed : line - buffer;
    rows->keys[2 * rows->rows++ + 1] = field - 1 - buffer;
    return W2V_ROWS_OK;
}

w2v_row_fault w2v_read_text_rows(const char *buffer, size_t length, w2v_rows *rows)
{
    rows->rows = rows->consumed = 0;
    for (const char *line = buffer, *newline; rows->rows < rows->room; line = newline + 1) {
        if (!(newline = memchr(line, '\n', (size_t)(buffer + length - line))))
            break;
        const char *end = trim_end(line, newline);
        if (end == line)
            continue;
        w2v_row_fault fault = read_line(buffer, line, end, rows);
        rows->consumed = (size_t)((fault ? line : newline + 1) - buffer);
        if (fault)
            return fault;
    }
    return W2V_ROWS_OK;
}

/* In a binary row a space ends the key, yet gensim also writes keys that hold spaces. The bytes after the first
 * space are then the rest of the key, and floats that are read from there are out of step: their exponents come
 * from letters or from the low bytes of other floats, so they are scattered from 1e-38 to 1e38. The magnitudes
 * therefore show which space really ends the key.
 *
 * A float's oddness is the number of powers of two by which it lies outside the usual range. Zero is not odd. A file
 * may have a scale of its own, so a vector may instead be judged by a range that is moved to suit the row before. */
enum {
    LEAST_USUAL_EXPONENT = -10,
    GREATEST_USUAL_EXPONENT = 7,
    OF_ZERO = -128,         /* stands for the exponent of zero, and is less than any other */
    FLOATS_FOR_SCALE = 8,   /* how many of the previous row's floats give its scale */
    MOST_ODDNESS = 24,      /* a vector with an odder float than this is no evidence for a longer key */
    CLEAR_LEAD = 16,        /* a longer key is believed if its vector is less odd, in total, by more than this */
    LONGEST_KEY_TAIL = 1024 /* how far past its first space a key may reach, in bytes */
};

static int exponent_of(const char *vector, size_t i)
{
    uint32_t bits;
    memcpy(&bits, vector + i * sizeof bits, sizeof bits);
    return bits << 1 ? (int)(bits >> 23 & 0xFF) - 127 : OF_ZERO;
}

/* The total oddness of `size` floats when the usual range is moved by `shift` powers of two. It is INT64_MAX if one
 * of them is odder than `most`. */
static int64_t shifted_oddness(const char *vector, size_t size, int shift, int most)
{
    int64_t total = 0;
    for (size_t i = 0; i < size; i++) {
        int exponent = exponent_of(vector, i) == OF_ZERO ? 0 : exponent_of(vector, i) - shift;
        int odd = W2V_MAX(0, W2V_MAX(LEAST_USUAL_EXPONENT - exponent, exponent - GREATEST_USUAL_EXPONENT));
        if (odd > most)
            return INT64_MAX;
        total += odd;
    }
    return total;
}

/* The oddness of a vector by whichever range suits it better. `before` is the previous row's vector, or NULL. */
static int64_t oddness(const char *vector, const char *before, size_t size, int most)
{
    int greatest = OF_ZERO;
    for (size_t i = 0; before && i < W2V_MIN(size, FLOATS_FOR_SCALE); i++)
        greatest = W2V_MAX(greatest, exponent_of(before, i));
    int64_t usual = shifted_oddness(vector, size, 0, most);
    int64_t shifted = greatest == OF_ZERO ? usual : shifted_oddness(vector, size, greatest, most);
    return W2V_MIN(usual, shifted);
}

static bool may_be_in_key(char c) { return (unsigned char)c >= ' ' || c == '\t' || c == '\n' || c == '\r'; }

/* The space that ends `key`, or NULL if the bytes leave that in doubt. `space` is the key's first space, and a whole
 * vector lies between it and `end`. `newlines` says that the file is known to put a newline after each vector. */
static const char *binary_key_end(const char *key, const char *space, const char *end, const char *before, size_t size,
                                  bool newlines)
{
    const size_t bytes = size * sizeof(float);
    const char *best = space;
    int64_t least = INT64_MAX;
    /* A space beyond the first vector's length may be the next row's. If it is really this key's, the file seems to
     * have a row more than its header says, and is refused for that. */
    const char *farthest = space + W2V_MIN(bytes, LONGEST_KEY_TAIL);
    for (const char *at = space + 1; at <= farthest && bytes < (size_t)(end - at); at++) {
        if (!may_be_in_key(*at))
            break;
        const char *next_row = at + 1 + bytes;
        if (*at != ' ' || (newlines && next_row < end && *next_row != '\n'))
            continue;
        int64_t odd = oddness(at + 1, before, size, MOST_ODDNESS);
        if (odd < least)
            best = at, least = odd;
    }
    if (best == space)
        return space;
    /* An empty key is itself a sign that the first space belongs to the key. */
    int64_t lead = oddness(space + 1, before, size, INT_MAX) + (key == space ? CLEAR_LEAD + 1 : 0) - least;
    return lead <= 0 ? space : lead > CLEAR_LEAD ? best : NULL;
}

w2v_row_fault w2v_read_binary_rows(const char *buffer, size_t length, bool is_last, w2v_rows *rows)
{
    const size_t bytes = rows->size * sizeof(float), look_ahead = is_last ? 0 : LONGEST_KEY_TAIL + 1;
    const char *end = buffer + length;
    for (rows->rows = rows->consumed = 0; rows->rows < rows->room; rows->rows++) {
        const char *row = buffer + rows->consumed, *key = row;
        while (key < end && *key == '\n')
            key++;
        const char *space = memchr(key, ' ', (size_t)(end - key));
        if (!space || (size_t)(end - space - 1) < bytes + look_ahead)
            break;
        const char *before = rows->rows ? row - bytes : NULL;
        if (!(space = binary_key_end(key, space, end, before, rows->size, key > row && key < space)))
            return W2V_UNCLEAR_KEY;
        const char *next_row = space + 1 + bytes;
        /* Newlines belong to a key that has nothing else to show, less one if this file ends its rows with one. */
        if (key > row && trim_end(key, space) == key)
            key = row + (next_row < end && *next_row == '\n');
        memcpy((char *)rows->vectors + rows->rows * bytes, space + 1, bytes);
        rows->keys[2 * rows->rows] = key - buffer;
        rows->keys[2 * rows->rows + 1] = space - buffer;
        rows->consumed = (size_t)(next_row - buffer);
    }
    return W2V_ROWS_OK;
}

size_t w2v_write_rows(char *buffer, const char *keys, const int64_t *ends, const float *vectors, size_t rows,
                      size_t size, bool binary, bool newlines)
{
    char *at = buffer;
    for (size_t row = 0, start = 0; row < rows; start = (size_t)ends[row++], vectors += size) {
        memcpy(at, keys + start, (size_t)ends[row] - start);
        at += (size_t)ends[row] - start;
        if (binary) {
            memcpy(at, vectors, size * sizeof(float));
            at += size * sizeof(float);
        }
        for (size_t i = 0; !binary && i < size; i++) {
            *at = ' ';
            at = w2v_decimal_write(at + (i > 0), vectors[i]);
        }
        if (newlines)
            *at++ = '\n';
    }
    return (size_t)(at - buffer);
}
