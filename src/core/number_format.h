/* Doubles as text, the same in every locale. */
#ifndef PACILE_CORE_NUMBER_FORMAT_H
#define PACILE_CORE_NUMBER_FORMAT_H

/* Holds any finite double in any of the styles below. */
enum { PC_NUMBER_TEXT_SIZE = 352, PC_MAX_PRECISION = 17 };

/* As printf's %.*f when style is 'f', and otherwise its %.*g. precision is at most PC_MAX_PRECISION. */
void pc_format_number(double value, char style, int precision, char text[PC_NUMBER_TEXT_SIZE]);

/* The first of 15, 16 and 17 digits that reads back as the same double. */
void pc_format_exact(double value, char text[PC_NUMBER_TEXT_SIZE]);

#endif
