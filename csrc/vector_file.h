/* The rows of word2vec.c's text and binary vector files, a buffer at a time. */
#ifndef W2V_VECTOR_FILE_H
#define W2V_VECTOR_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { W2V_ROWS_OK, W2V_TOO_FEW_FIELDS, W2V_TOO_MANY_NUMBERS, W2V_NOT_A_NUMBER } w2v_row_fault;

typedef struct {
    size_t size, room; /* numbers a row, and the most rows to read */
    void *vectors;     /* room x size floats, or doubles */
    bool doubles;
    int64_t *keys; /* room x 2: where each key starts and ends in the buffer */

    size_t rows, consumed;         /* whole rows read, and the bytes they took */
    size_t fault_start, fault_end; /* the field that is not a number */
} w2v_rows;

/* Read the lines that end in a newline, up to the first faulty one. Blank lines are passed over. */
w2v_row_fault w2v_read_text_rows(const char *buffer, size_t length, w2v_rows *rows);

/* Read the whole rows, with or without a newline between them. The vectors are floats. */
void w2v_read_binary_rows(const char *buffer, size_t length, w2v_rows *rows);

/* Write rows whose keys, each with its separator, are keys[ends[i - 1] .. ends[i]). Returns the bytes written,
 * which are at most the keys', W2V_LONGEST_DECIMAL + 1 a number, and 1 a row. */
size_t w2v_write_rows(char *buffer, const char *keys, const int64_t *ends, const float *vectors, size_t rows,
                      size_t size, bool binary, bool newlines);

#endif
