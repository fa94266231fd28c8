from hefspark.cli import main

raise SystemExit(main())
