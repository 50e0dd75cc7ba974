import sys

from plbayes.cli import main

sys.exit(main())
