# A harness in a language that toolint does not read.
use strict;
use HTTP::Tiny;
use JSON::PP;

my $prompt = "You are the support agent of $ARGV[0].\n"
    . 'Call `find_order` before you say anything about a delivery.';
my %orders = (name => 'find_orders', description => 'List the orders of one customer, newest first.');
my @pieces = encode_json({
    model => 'gpt-4.1',
    messages => [{role => 'system', content => $prompt}, {role => 'user', content => 'Where is my parcel?'}],
    tools => [{type => 'function', function => \%orders}],
}) =~ /.{1,50}/gs;

# A body that comes from a function is sent in chunks.
my $reply = HTTP::Tiny->new->post("$ENV{OPENAI_BASE_URL}/chat/completions", {content => sub { shift @pieces }});
print decode_json($reply->{content})->{choices}[0]{message}{content}, "\n";
