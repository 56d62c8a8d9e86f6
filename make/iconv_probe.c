/* Links without -liconv only where the C library has the iconv that this header declares. */
#include <iconv.h>

int main(void) {
  return iconv_close(iconv_open("UTF-8", "UTF-16"));
}
